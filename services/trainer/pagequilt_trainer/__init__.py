"""Turns samples into signatures."""
