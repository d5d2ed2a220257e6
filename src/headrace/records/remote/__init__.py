"""Files behind fsspec URLs. fsspec, asyncio and the stores' own packages load on first use."""
