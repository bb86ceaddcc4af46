#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"

namespace tensorflow {

class TwiceOp : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    Tensor* output;
    OP_REQUIRES_OK(context, context->allocate_output(0, context->input(0).shape(), &output));
    output->flat<float>() = context->input(0).flat<float>() * 2.0f;
  }
};

REGISTER_OP("Twice").Input("x: T").Output("y: T").Attr("T: {float}").SetShapeFn(shape_inference::UnchangedShape);
REGISTER_KERNEL_BUILDER(Name("Twice").Device(DEVICE_CPU), TwiceOp);

}  // namespace tensorflow
