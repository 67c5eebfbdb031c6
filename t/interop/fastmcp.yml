# For micromamba. What facetd-python-host runs on, and a mypy to check it against that.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - fastmcp=3.1.0
  - mcp=1.28
  - pydantic=2.14
  - mypy
