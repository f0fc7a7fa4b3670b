"""What varies between libraries: for each kind, what it must supply, and the one list of them.

An entry is "module:object". It is imported when it is first asked for, so that a stage needs no import of
the folders that use it. Those objects import their slow modules inside their methods.
"""
