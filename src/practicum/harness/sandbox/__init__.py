"""What runs inside a sandbox, on Linux."""

#: Holds the workspace, the home folder and the workers' reports.
AREA = "/sandbox"
WRITABLE = (AREA, "/tmp", "/dev/shm")
