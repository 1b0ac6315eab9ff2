"""Use a trained filter: on a photograph, and between a device and a server."""
