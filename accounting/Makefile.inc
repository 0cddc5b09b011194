# The collector, its store, and the commands.
