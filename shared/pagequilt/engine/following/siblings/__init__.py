"""A block's counterpart on another page of its site, or in each item of its list.

Siblings share a template and not their words. So what counts is the markup on the way down to the
block, and the labels that the template prints beside it.
"""
