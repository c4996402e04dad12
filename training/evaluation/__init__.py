"""Measure the chat model and the agent."""
