"""Private groundwork that knows neither game: input checks, safe files, kernels, RNGs and jobs."""
