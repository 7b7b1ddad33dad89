struct Job { int id; float *data, scale; };
__global__ void k(Job job) {
  Job local{1, nullptr, 2};
  job.data[local.id] = local.scale;
}
