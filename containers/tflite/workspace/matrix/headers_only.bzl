"""A C++ library's declarations without its code."""

def _headers_only(ctx):
    return [CcInfo(compilation_context = ctx.attr.library[CcInfo].compilation_context)]

headers_only = rule(implementation = _headers_only, attrs = {"library": attr.label(providers = [CcInfo])})
