"""One file for each kind of job. Each defines `JOBS`; a file whose name starts with `_` holds helpers."""
