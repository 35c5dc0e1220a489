"""Is your quantum program right, and if not, which line is wrong?"""
