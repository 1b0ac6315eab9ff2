"""PrivLEX's scores at work. The job that computes them is in `exports.training`."""
