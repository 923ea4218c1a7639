"""Stylesheets: their rules, and which of them apply."""
