"""What stands above every app: the home page, operations and the demo."""
