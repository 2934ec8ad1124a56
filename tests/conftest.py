from hypothesis import HealthCheck, settings

# The same examples on every run, and no deadline, since a kernel's first call compiles it.
settings.register_profile(
    "blackhole", derandomize=True, deadline=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("blackhole")
