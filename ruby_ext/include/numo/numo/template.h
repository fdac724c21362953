/* How a loop's function reaches its operands. Those in braces may be written without a semicolon, as in Numo. */
#ifndef FUMO_TEMPLATE_H
#define FUMO_TEMPLATE_H

#define NDL_CNT(loop) ((loop)->n[0])
#define NDL_PTR(loop, operand) ((loop)->args[operand].ptr + (loop)->args[operand].iter->pos)
#define NDL_STEP(loop, operand) ((loop)->args[operand].iter->step)
#define NDL_IDX(loop, operand) ((loop)->args[operand].iter->idx)
#define NDL_ESZ(loop, operand) ((loop)->args[operand].elmsz)
#define NDL_SHAPE(loop, operand) ((loop)->args[operand].shape)

/* clang-format off */
#define INIT_COUNTER(loop, count) { count = NDL_CNT(loop); }
#define INIT_ELMSIZE(loop, operand, size) { size = NDL_ESZ(loop, operand); }
#define INIT_PTR(loop, operand, at, by) { at = NDL_PTR(loop, operand); by = NDL_STEP(loop, operand); }
#define INIT_PTR_IDX(loop, operand, at, by, list) { INIT_PTR(loop, operand, at, by) list = NDL_IDX(loop, operand); }

#define GET_DATA(at, type, value) { value = *(type*)(at); }
#define SET_DATA(at, type, value) { *(type*)(at) = value; }
#define GET_DATA_STRIDE(at, by, type, value) { GET_DATA(at, type, value) at += by; }
#define SET_DATA_STRIDE(at, by, type, value) { SET_DATA(at, type, value) at += by; }
#define GET_DATA_INDEX(at, list, type, value) { GET_DATA(at + *list, type, value) ++list; }
#define SET_DATA_INDEX(at, list, type, value) { SET_DATA(at + *list, type, value) ++list; }
/* clang-format on */

#endif
