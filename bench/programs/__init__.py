"""The programs that are measured: how they are built, and their inputs."""
