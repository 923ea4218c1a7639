"""Starting and steering crawls, and what can be made of their pages.

The command line and the workers use this package too, so only its routes import the web framework.
"""
