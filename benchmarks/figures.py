"""Print the manual's tables and the README's sentences, from benchmarks/results/.

python -m benchmarks.figures
"""
