"""TensorFlow's BUILD file takes this rule from a newer Skylib than Debian has."""

def _expand_template(ctx):
    ctx.actions.expand_template(template = ctx.file.template, output = ctx.outputs.out, substitutions = ctx.attr.substitutions)

expand_template = rule(
    implementation = _expand_template,
    attrs = {"out": attr.output(), "substitutions": attr.string_dict(), "template": attr.label(allow_single_file = True)},
)
