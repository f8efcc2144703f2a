#include "graph.h"

#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
static void destroy_stream(void *stream)
{
    cudaStreamDestroy(stream);
}

static void destroy_graph(void *graph)
{
    cudaGraphExecDestroy(graph);
}

cudaStream_t scratch_stream(void)
{
    cudaStream_t stream = NULL;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    scratch_defer(destroy_stream, stream);
    return stream;
}

void begin_capture(cudaStream_t stream)
{
    assert_success(FLAG_Set_async(true));
    assert_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
}

cudaGraphExec_t end_capture(cudaStream_t stream, FLAG_Error error)
{
    cudaGraph_t graph = NULL;
    const cudaError_t ended = cudaStreamEndCapture(stream, &graph);
    assert_success(error);
    assert_cuda(ended);

    cudaGraphExec_t runnable = NULL;
    assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));
    scratch_defer(destroy_graph, runnable);
    assert_cuda(cudaGraphDestroy(graph));
    return runnable;
}
#endif
