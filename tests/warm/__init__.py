"""Runs regscore in a real process that need not import anything first.

A cold start spends about a second on imports. Here one process does them, and each command or
server is a fork of that one. A test of what happens at the start should start cold instead.
"""
