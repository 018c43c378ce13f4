"""The parts of tools/mutants.py.

marks      finds the mutants in devmem's source
trial      runs tests on one, and says whether they caught it
journal    the pytest plugin that tells a trial how each test ended
"""
