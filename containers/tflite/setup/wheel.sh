#!/bin/bash
# Usage: wheel.sh TF_VERSION
# Installs the published wheel, whose kernel registry takes the place of a host build of TensorFlow.
set -euo pipefail

# The one Python that has wheels of every TensorFlow from 2.13 to 2.19.
/opt/rattler/bin/python /setup/conda_install.py /opt/wheel 'python=3.11'
/opt/rattler/bin/pip --python /opt/wheel/bin/python install --no-cache-dir --no-compile \
    "tensorflow-cpu==$1" 'numpy<2' tflite==2.18.0
# Compiles the modules that are used, and shows that they load.
/opt/wheel/bin/python -c 'import tensorflow.python.tools.selective_registration_header_lib, tflite'
