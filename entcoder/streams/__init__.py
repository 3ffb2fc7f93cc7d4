"""One-shot calls and file objects, over one incremental core and one thread pool."""
