"""regscore beside its peers, one worker each and access logs off: `make bench`."""
