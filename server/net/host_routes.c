#include <qrencode.h>

#include "net/host_call.h"
#include "net/host_receipts.h"

// Readers need this much white around a code, in modules.
enum { QR_MARGIN = 4 };

static void get_console(Request *request) {
  respond_embedded(request, "clients/web/host.html");
}

static void get_viewer(Request *request) {
  respond_embedded(request, "clients/web/replay.html");
}

static void get_openapi(Request *request) {
  respond_embedded(request, "proto/openapi.json");
}

static void get_wire_schema(Request *request) {
  respond_embedded(request, "proto/wire.schema.json");
}

static void get_qr(Request *request) {
  const char *text = request_query(request, "text");
  QRcode *code = text ? QRcode_encodeString8bit(text, 0, QR_ECLEVEL_M) : NULL;
  if (!code) {
    respond_failure(request, &(Failure){ERROR_BAD_FIELD, 0, "text must have 1 to 2331 bytes"});
    return;
  }
  Buffer svg = {0};
  int size = code->width + 2 * QR_MARGIN;
  buffer_printf(
      &svg,
      "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
      "shape-rendering=\"crispEdges\"><path fill=\"#fff\" d=\"M0 0h%dv%dH0z\"/><path d=\"",
      size, size, size, size);
  for (int i = 0; i < code->width * code->width; i++) {
    if (code->data[i] & 1)
      buffer_printf(&svg, "M%d %dh1v1h-1z", i % code->width + QR_MARGIN,
                    i / code->width + QR_MARGIN);
  }
  buffer_add_text(&svg, "\"/></svg>");
  QRcode_free(code);
  respond(request, 200, "image/svg+xml", &svg);
}

static void get_action(Request *request) {
  host_call(request, request_segment(request, 0), false);
}

static void post_action(Request *request) {
  host_call(request, request_segment(request, 0), true);
}

const Route host_routes[] = {
    {"GET", "/host", get_console},
    {"GET", "/replay/*", get_viewer},
    {"GET", "/v1/attempts/*/receipt", get_receipt},
    {"GET", "/v1/attempts/*/replay", get_replay},
    {"GET", "/v1/key", get_key},
    {"GET", "/v1/openapi.json", get_openapi},
    {"GET", "/v1/wire.schema.json", get_wire_schema},
    {"GET", "/v1/admin/qr", get_qr, .admin = true},
    {"GET", "/v1/admin/*", get_action, .admin = true},
    {"POST", "/v1/admin/*", post_action, .admin = true},
    {0},
};
