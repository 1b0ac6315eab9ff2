"""How a job runs a `modeling` command: on which device, in which folder, as which process."""
