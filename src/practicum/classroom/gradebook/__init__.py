"""An LMS's gradebook: reading its export, and writing the file that it imports."""
