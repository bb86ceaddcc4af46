"""A package of the runtime loads this rule for JavaScript."""

def closure_proto_library(**_):
    pass
