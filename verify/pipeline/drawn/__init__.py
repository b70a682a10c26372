"""A general statement at an instance whose random variables come from laws and samplers.

It is written out member by member, and simulated by what simulates a comparison of numbers.
"""
