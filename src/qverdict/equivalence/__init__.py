"""The logic view: are two circuits the same without noise, and if not, why?"""
