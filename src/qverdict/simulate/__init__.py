"""Exact simulation of flat circuits."""
