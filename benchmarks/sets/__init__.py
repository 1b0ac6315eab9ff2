"""Build the benchmark sets as release folders. docs/benchmarks.md describes them."""
