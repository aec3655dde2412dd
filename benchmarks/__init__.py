"""Speed and memory, against peers. See docs/performance.md."""
