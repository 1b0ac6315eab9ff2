"""Vision-language models: loading them, encoding images, and getting losses and answers."""
