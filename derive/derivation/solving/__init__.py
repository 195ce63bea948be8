"""The parts of `derive.derivation.solve`: rules propose, and the checker proves."""
