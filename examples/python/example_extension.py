"""An MCP extension as it is written for Superset. facetd-python-host runs it unchanged."""

import random

from fastmcp import Context
from pydantic import BaseModel, Field
from superset_core.mcp.decorators import prompt, tool


@tool
def count_words(text: str) -> dict[str, int]:
    """Count the words of a text."""
    return {"words": len(text.split())}


class Range(BaseModel):
    low: int = Field(ge=0, le=1_000_000, description="The least number that may be drawn")
    high: int = Field(ge=0, le=1_000_000, description="The greatest")


@tool(name="example_extension.random_number", tags=["sampling"])
def random_number(request: Range) -> dict[str, int | str]:
    """Draw a whole number from a range."""
    if request.low > request.high:
        return {"status": "error", "error": "low is above high"}
    return {"status": "success", "result": random.randint(request.low, request.high)}


@tool("example_extension.support_hours", protect=False)
def support_hours() -> str:
    """Say when the data team answers questions."""
    return "Monday to Friday, 09:00 to 17:00 UTC"


@prompt("example_extension.welcome", title="Welcome")
async def welcome(ctx: Context) -> str:
    """Greet the user and offer a tour."""
    user = getattr(ctx, "user", None)
    return f"Greet {user.first_name if user else 'the visitor'}, then offer a tour of dashboards."
