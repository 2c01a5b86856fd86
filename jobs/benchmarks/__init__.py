"""The parts of jobs/benchmark.py. To time one stage, some reach past the public interface."""
