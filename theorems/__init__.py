"""The papers that ship with derive."""
