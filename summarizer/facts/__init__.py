"""The facts that single turns reveal, which the agent keeps as memories."""
