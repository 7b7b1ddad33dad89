// gcc comes with an omp.h, and libclang often without.
#ifdef __cplusplus
extern "C" {
#endif
int omp_get_thread_num(void), omp_get_num_threads(void);
int omp_get_max_threads(void), omp_get_num_procs(void);
void omp_set_num_threads(int), omp_set_dynamic(int);
double omp_get_wtime(void);
#ifdef __cplusplus
}
#endif
