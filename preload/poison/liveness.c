/* Tells stack poison that guards a running function from stale poison that an abandoned frame has
 * left behind. It unwinds to the call whose frame holds the poison, and looks there for a header
 * that puts a redzone at that place. */
#include "base/segments.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "base/window.h"
#include "poison/fake_frames.h"
#include "poison/stack.h"

/* The end counts as inside, since the outermost frame's stack pointer lies there. */
static bool on_main_stack(uintptr_t sp) {
  return window.stack.start <= sp && sp <= window.stack.end;
}

static bool find_activation(const struct unwound_frame *frame, void *data) {
  struct activation *activation = data;
  activation->extent = (struct range){activation->extent.end, frame->sp};
  activation->pc = activation->return_address;
  activation->return_address = frame->pc;
  /* Across a signal or a switch of stacks, what lies between two frames belongs to neither. */
  activation->found = activation->extent.start && activation->extent.start < frame->sp &&
                      range_has(activation->extent, activation->token) && !frame->interrupted &&
                      on_main_stack(frame->sp) == on_main_stack(activation->extent.start);
  return !activation->found;
}

enum evidence { NO_EVIDENCE, GUARDS, HOLDS_DATA };

static enum evidence ask_frame_header(const struct rettoken_frame_header *header, uintptr_t token,
                                      bool fake, struct stack_object *object) {
  const struct rettoken_frame *frame = header->frame;
  uintptr_t start = (uintptr_t)header, offset = token - start;
  /* A stale header may be half overwritten, or its library gone. */
  struct image image;
  if ((uintptr_t)frame % 4 || !image_holding((uintptr_t)frame, &image) ||
      !range_covers(image.extent, (uintptr_t)frame,
                    sizeof *frame + frame->count * sizeof(struct rettoken_variable)) ||
      offset >= frame->size)
    return NO_EVIDENCE;
  bool returned = fake && fake_frame_has_returned(header);
  for (uint32_t i = 0; i < frame->count && !returned; i++) {
    const struct rettoken_variable *variable = &variables_of(frame)[i];
    if (offset - variable->offset >= variable->size) continue;
    if (!variable->scoped || poison_kind_at(token) != RETTOKEN_SCOPE ||
        poison_kind_at(start + variable->offset) != RETTOKEN_SCOPE)
      return HOLDS_DATA;
  }
  *object = (struct stack_object){.frame = frame, .start = start, .size = frame->size};
  return GUARDS;
}

static enum evidence ask_alloca_header(const struct rettoken_alloca_header *header, uintptr_t token,
                                       struct stack_object *object) {
  uintptr_t start = (uintptr_t)header + RETTOKEN_ALLOCA_MARGIN;
  if (token - start < header->size) return HOLDS_DATA;
  if (token >= align_down(start + header->size + RETTOKEN_ALLOCA_MARGIN, 8)) return NO_EVIDENCE;
  *object = (struct stack_object){.start = start, .size = header->size};
  return GUARDS;
}

/* Finds the live object that the token guards. The frame may hold stale headers too, but its own
 * are always intact. So the token is stale if any header puts it inside a variable, and otherwise
 * live if one puts it in a redzone. */
static bool find_by_headers(const struct activation *activation, struct stack_object *object) {
  bool guarded = false;
  uintptr_t end = activation->token + 8, first = activation->extent.start;
  for (uintptr_t word = align_up(first, 8); (word = poison_next_mark(word, end)) != end;
       word += 8) {
    bool is_frame = token_is(word, RETTOKEN_FRAME);
    size_t size =
        is_frame ? sizeof(struct rettoken_frame_header) : sizeof(struct rettoken_alloca_header);
    if ((!is_frame && !token_is(word, RETTOKEN_ALLOCA_TOP)) || word - size < first) continue;
    /* Both headers end with the return address. */
    if (activation->return_address && *word_at(word - 8) != activation->return_address) continue;
    enum evidence evidence =
        is_frame ? ask_frame_header((void *)(word - size), activation->token, false, object)
                 : ask_alloca_header((void *)(word - size), activation->token, object);
    if (evidence == HOLDS_DATA) return false;
    guarded |= evidence == GUARDS;
  }
  return guarded;
}

/* The same for a token among the fake frames in `area`, where a frame's header is the nearest one
 * below. That may have been overwritten, or its module unloaded; the frame then has no name. */
static bool find_in_fake_frame(struct range area, uintptr_t token, struct stack_object *object) {
  uintptr_t word = token;
  while (word > area.start && !token_is(word, RETTOKEN_FRAME)) word -= 8;
  const struct rettoken_frame_header *header = (struct rettoken_frame_header *)word - 1;
  *object = (struct stack_object){.start = token};
  if (word == area.start) return true;
  enum evidence evidence = ask_frame_header(header, token, true, object);
  object->returned = fake_frame_has_returned(header);
  return evidence != HOLDS_DATA;
}

static bool is_live(uintptr_t byte, struct stack_object *object) {
  uintptr_t token = poison_word_behind(byte), fake_frame = poison_fake_frame_holding(token);
  struct range area = fake_frames_area_holding(token);
  if (area.start) return find_in_fake_frame(area, token, object);
  if (fake_frame && poison_find_stack_object(
                        &(struct activation){.token = token, .extent.start = fake_frame}, object))
    return true;
  /* The unwinder's own buffers are on the stack, where a dead frame may have been. */
  struct activation activation = {.token = token};
  bool nested = this_thread.unwinding;
  unwind_slowly(find_activation, &activation);
  struct thread owner;
  /* The unwinder cannot reach another thread's frames. A suspended coroutine's cannot be told from
   * an abandoned one's, so its tokens count as stale. */
  if (!activation.found && !nested && thread_owning(token, &owner)) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uintptr_t lowest = range_has(owner.stack, here) ? here : owner.stack.start;
    activation = (struct activation){token, {lowest, owner.stack.end}, 0, 0, token > lowest};
  }
  return activation.found &&
         (poison_find_stack_object(&activation, object) || find_by_headers(&activation, object));
}

bool stack_poison_is_live(uintptr_t byte, struct stack_object *object) {
  if (is_live(byte, object)) return true;
  uintptr_t token = poison_word_behind(byte);
  if (poison_map) poison_map->clear(byte, token + 8);
  if (is_tag(tag_at(token))) *word_at(token) = 0;
  return false;
}
