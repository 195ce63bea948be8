"""What `derive bound`, `derive latex --model` and `derive table gibbs` write."""
