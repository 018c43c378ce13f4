"""`devmem doctor`: tries each library in a process of its own."""
