"""The URLs that users follow."""
