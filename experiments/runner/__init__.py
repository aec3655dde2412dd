"""The sweep runner that all experiments share."""
