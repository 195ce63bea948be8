"""Claims out of claim files, manuscripts and notebook cells."""
