"""Simulated data sets with known parameters, drawn from the models' definitions.

A recipe is a function of a random generator and a number of subjects, and returns a Case.
"""
