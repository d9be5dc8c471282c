def page() -> None:
    """The paper page."""
