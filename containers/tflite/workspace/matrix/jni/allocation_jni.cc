#include <jni.h>

#include "matrix/jni/allocation.pb.h"

// Returns `bytes` after a trip through protobuf's wire format, or -1.
extern "C" JNIEXPORT jlong JNICALL Java_matrix_Allocation_roundTrip(JNIEnv*, jclass, jlong bytes) {
  matrix::Allocation sent, received;
  sent.set_allocator("arena");
  sent.set_bytes(bytes);
  if (!received.ParseFromString(sent.SerializeAsString())) return -1;
  return received.allocator() == "arena" ? received.bytes() : -1;
}
