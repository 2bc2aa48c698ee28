#pragma once

#include "vast/graph/routine-private.h"

void vast_differentiate_cholesky (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_det (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_eig (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_eigh (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_eigvals (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_eigvalsh (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_inv (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_lstsq (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_pinv (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_qr (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_slogdet (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_solve (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_svd (VastTrace *trace, const VastBackward *backward);
void vast_differentiate_svdvals (VastTrace *trace, const VastBackward *backward);
