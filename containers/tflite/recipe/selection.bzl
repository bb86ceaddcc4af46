"""What takes the place of upstream's host tools, and of its list of every portable kernel."""

def given_kernel_header(name, **_):
    include_path = name + "_tf_generated_kernel_header"
    header = include_path + "/ops_to_register.h"
    native.genrule(name = name, srcs = ["//flex_selection:ops_to_register.h"], outs = [header], cmd = "cp $< $@")
    return struct(include_path = include_path, header = header)

def _chosen_sources(ctx):
    kept = [file for file in ctx.files.srcs if file.extension != "cc" or file.short_path in ctx.attr.chosen]
    return [DefaultInfo(files = depset(kept))]

chosen_sources = rule(
    implementation = _chosen_sources,
    attrs = {"chosen": attr.string_list(), "srcs": attr.label_list(allow_files = True)},
)
