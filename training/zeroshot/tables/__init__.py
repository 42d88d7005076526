"""The paper's tables, and ours on new observers and on teaching."""
